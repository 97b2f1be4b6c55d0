apiVersion: v2
name: shop
description: A chart with the usual faults of hooks.
version: 1.0.0
