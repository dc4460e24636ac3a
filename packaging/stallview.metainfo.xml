<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.stallview.Stallview</id>
  <name>Stallview</name>
  <summary>See where a parallel job waited, and why</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Stallview draws the threads, streams or ranks of a parallel job on one timeline, lists the
      places where they waited, and names what held them up.
    </p>
    <p>
      It reads CMSSW stall logs, Chrome Trace JSON, Perfetto traces, Nsight Systems and rocpd databases,
      Darshan logs and SpiNNaker provenance. Its
      commands print the same results and export figures without a display.
    </p>
  </description>
  <launchable type="desktop-id">stallview.desktop</launchable>
  <provides>
    <binary>stallview</binary>
    <mediatype>application/x-chrome-trace+json</mediatype>
    <mediatype>application/x-darshan-log</mediatype>
    <mediatype>application/x-nsight-systems-report</mediatype>
    <mediatype>application/x-perfetto-trace</mediatype>
    <mediatype>application/x-rocpd</mediatype>
    <mediatype>text/x-cmssw-stall-log</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
