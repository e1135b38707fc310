<?xml version="1.0" encoding="utf-8"?>
<testsuites tests="3" failures="0" errors="0" skipped="1" time="6.6">
  <testsuite tests="3" failures="0" errors="0" skipped="1" time="6.6" name="rig cert" timestamp="2026-12-29T09:51:16.934+00:00">
    <properties>
      <property name="report_version" value="2" />
      <property name="device" value="Acme Belt 6" />
      <property name="usb_id" value="0000:0000" />
      <property name="serial" value="EMU-BELT-3945409689" />
      <property name="firmware" value="1.4.0" />
      <property name="kernel" value="6.12.0" />
      <property name="driver" value="emulated" />
      <property name="plan" value="Factory line 2" />
      <property name="plan_version" value="3" />
      <property name="plan_sha256" value="492dcc71f2711eb2c0b921fd35bdb5458b08ec312f9871ed5a1bf2efb13b39ac" />
      <property name="emulated" value="true" />
      <property name="faults" value="" />
      <property name="verdict" value="skip" />
      <property name="complete" value="true" />
      <property name="maker" value="Acme" />
      <property name="mechanism" value="belt" />
      <property name="tested_torque_nm" value="0" />
      <property name="unit" value="A-0042" />
      <property name="operator" value="Ada" />
      <property name="station" value="Line 2" />
      <property name="trial" value="0" />
      <property name="meta.lot" value="2031-07" />
      <property name="sensor.torque" value="emulated rig,Emulated instrument,0,1" />
      <property name="note.1" value="rests-straight states no uncertainty for angle, so that has no guard band." />
    </properties>
    <testcase classname="cert" name="noise" time="6.4">
      <system-out>peak to peak: 0.0165 ± 0.016 deg (at most 0.1 deg, with a guard band of 0.0165 deg)
note: rests-straight states no uncertainty for angle, so that has no guard band.</system-out>
    </testcase>
    <testcase classname="cert" name="leds" time="0.0">
      <skipped message="the plan skips it">the plan skips it</skipped>
    </testcase>
    <testcase classname="cert" name="rests-straight" time="0.22">
      <system-out>angle: 0.0919 rad (at most 0.5 rad)</system-out>
    </testcase>
    <system-out>This wheel was not fully tested to plan Factory line 2, version 3 (Acme's own file, SHA-256 492dcc71f271), with 2 of its 22 checks measured.
note: rests-straight states no uncertainty for angle, so that has no guard band.</system-out>
  </testsuite>
</testsuites>
