"""A report as JUnit XML, for a build server."""

import re
from xml.etree import ElementTree

from calibration.cert.outcome import Report

TAGS = {"fail": "failure", "error": "error", "skip": "skipped"}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def junit_xml(report: Report) -> str:
    verdicts = [check.verdict for check in report.checks]
    totals = {
        "tests": str(len(verdicts)),
        "failures": str(verdicts.count("fail")),
        "errors": str(verdicts.count("error")),
        "skipped": str(verdicts.count("skip")),
        "time": str(report.seconds),
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(
        root, "testsuite", totals, name="rig cert", timestamp=report.started
    )
    properties = ElementTree.SubElement(suite, "properties")
    for name, value in _properties(report).items():
        ElementTree.SubElement(properties, "property", name=name, value=value)
    for check in report.checks:
        case = ElementTree.SubElement(
            suite, "testcase", classname="cert", name=check.name, time=str(check.seconds)
        )
        if check.verdict in TAGS:
            ElementTree.SubElement(case, TAGS[check.verdict], message=check.detail)
        lines = [
            f"{one.name}: {one.note or one.reading}{f' ({one.limit})' if one.limit else ''}"
            for one in check.measures
        ]
        lines += [f"regression: {regression}" for regression in check.regressions]
        if lines:
            ElementTree.SubElement(case, "system-out").text = "\n".join(lines)
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{NOT_IN_XML.sub("?", text)}\n'


def _properties(report: Report) -> dict[str, str]:
    device = report.device
    return {
        "report_version": str(report.version),
        "device": device.name,
        "usb_id": device.usb_id,
        "serial": device.serial,
        "firmware": device.firmware,
        "kernel": device.kernel,
        "driver": device.driver,
        "plan": report.plan.name,
        "plan_version": report.plan.version,
        "plan_sha256": report.plan.sha256,
        "emulated": str(report.emulated).lower(),
    }
