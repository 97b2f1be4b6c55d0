<?xml version="1.0" encoding="utf-8"?>
<!-- Any host may read. PuppetDB's auth.conf still asks for a certificate. -->
<restrict>
  <commands>
    <command>list</command>
    <command>read</command>
    <command>search</command>
    <command>version</command>
  </commands>
</restrict>
