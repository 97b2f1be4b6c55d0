apiVersion: v2
name: notes
description: A chart with hooks and claims, for the tests of hookless adopt.
version: 1.0.0
