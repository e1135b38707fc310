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
    notes = [f"note: {note}" for note in report.notes]
    for check in report.checks:
        case = ElementTree.SubElement(
            suite, "testcase", classname="cert", name=check.name, time=str(check.seconds)
        )
        if check.verdict in TAGS:
            ElementTree.SubElement(
                case, TAGS[check.verdict], message=check.detail
            ).text = check.detail
        lines = [
            f"{one.name}: {one.note or one.reading}{f' ({one.limit})' if one.limit else ''}"
            for one in check.measures
        ]
        lines += [f"regression: {regression}" for regression in check.regressions]
        lines += notes if check is report.checks[0] else []  # Some servers show only test cases.
        if lines:
            ElementTree.SubElement(case, "system-out").text = "\n".join(lines)
    ElementTree.SubElement(suite, "system-out").text = "\n".join([report.statement, *notes])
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
        "firmware": report.firmware or device.firmware,
        "kernel": device.kernel,
        "driver": device.driver,
        "plan": report.plan.name,
        "plan_version": report.plan.version,
        "plan_sha256": report.plan.sha256,
        "emulated": str(report.emulated).lower(),
        "faults": ", ".join(device.faults),
        "verdict": report.verdict,
        "complete": str(report.complete).lower(),
        "maker": report.plan.maker,
        "mechanism": report.plan.mechanism,
        "tested_torque_nm": f"{report.tested_torque_nm:.3g}",
        "unit": report.unit,
        "operator": report.operator,
        "station": report.station,
        "trial": str(report.trial),
        **{f"meta.{key}": value for key, value in report.meta.items()},
        **{f"sensor.{one.name}": f"{one.port} {one.identity}".strip() for one in report.sensors},
        **{f"note.{number}": note for number, note in enumerate(report.notes, 1)},
    }
