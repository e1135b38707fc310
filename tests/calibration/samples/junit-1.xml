<?xml version="1.0" encoding="utf-8"?>
<testsuites tests="2" failures="0" errors="0" skipped="0" time="14.7">
  <testsuite tests="2" failures="0" errors="0" skipped="0" time="14.7" name="rig cert" timestamp="2026-12-25T08:32:56+00:00">
    <properties>
      <property name="report_version" value="1" />
      <property name="device" value="Emulated gear-driven wheel" />
      <property name="usb_id" value="0000:0000" />
      <property name="serial" value="gear" />
      <property name="firmware" value="emulated" />
      <property name="kernel" value="6.12.0" />
      <property name="driver" value="emulated" />
      <property name="plan" value="generic" />
      <property name="plan_version" value="1" />
      <property name="plan_sha256" value="b64f57ef77be3f143c9b4b0304d5c9a66218c5490f7d574a7bf342b023de0645" />
      <property name="emulated" value="true" />
    </properties>
    <testcase classname="cert" name="pedals" time="7.93">
      <system-out>figures out of limits: 0 (at most 0)
throttle travel not reached: 0 % (at most 5 %)
throttle noise: 0 % (at most 1 %)
throttle return to zero: 0 % (at most 2 %)
throttle cross-talk: 0 % (at most 2 %)
brake travel not reached: 0 % (at most 5 %)
brake noise: 0 % (at most 1 %)
brake return to zero: 0 % (at most 2 %)
brake cross-talk: 0 % (at most 2 %)
clutch travel not reached: 0 % (at most 5 %)
clutch noise: 0 % (at most 1 %)
clutch return to zero: 0 % (at most 2 %)
clutch cross-talk: 0 % (at most 2 %)</system-out>
    </testcase>
    <testcase classname="cert" name="direction" time="6.76">
      <system-out>polarity: a positive level turns the rim left (exactly 1)</system-out>
    </testcase>
  </testsuite>
</testsuites>
