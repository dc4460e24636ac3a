<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-chrome-trace+json">
    <comment>Chrome trace</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.trace.json"/>
    <glob pattern="*.trace.json.gz"/>
    <magic priority="60">
      <match type="string" offset="1:256" value="&quot;traceEvents&quot;"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-darshan-log">
    <comment>Darshan log</comment>
    <glob pattern="*.darshan"/>
    <magic priority="60">
      <match type="little32" offset="8" value="6567223"/>
      <match type="big32" offset="12" value="6567223"/>
    </magic>
  </mime-type>
  <mime-type type="text/x-cmssw-stall-log">
    <comment>CMSSW StallMonitor log</comment>
    <sub-class-of type="text/x-log"/>
    <glob pattern="*stallmonitor*.log" weight="60"/>
    <magic priority="60">
      <match type="string" offset="0:1024" value="# preSourceEvent"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-perfetto-trace">
    <comment>Perfetto trace</comment>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.pftrace.gz"/>
    <glob pattern="*.perfetto-trace"/>
    <glob pattern="*.perfetto-trace.gz"/>
    <glob pattern="perfetto-trace*.proto" weight="60"/>
  </mime-type>
  <mime-type type="application/x-rocpd">
    <comment>AMD rocpd or rpd database</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.rpd"/>
    <glob pattern="*_results.db" weight="60"/>
  </mime-type>
  <mime-type type="application/x-nsight-systems-report">
    <comment>Nsight Systems report</comment>
    <glob pattern="*.nsys-rep"/>
    <glob pattern="*.qdrep"/>
    <magic priority="60">
      <match type="string" offset="0" value="NVIDIA Tegra Profiler"/>
    </magic>
  </mime-type>
</mime-info>
