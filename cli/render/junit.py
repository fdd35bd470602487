"""Reports as JUnit XML: a suite for each check, and a case for each rule."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from click import unstyle

from ...core.finding import Report
from .text import explained, printable

_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def as_junit(report: Report) -> str:
    root = Element("testsuites", name="plangate")
    root.extend(_suite(part) for part in report.parts or [report])
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    data: bytes = tostring(root, encoding="us-ascii", xml_declaration=True)
    return data.decode()


def _suite(report: Report) -> Element:
    suite = Element("testsuite", name=report.check)
    classname = f"plangate.{report.check}"
    for rule in report.results():
        case = SubElement(suite, "testcase", classname=classname, name=rule.rule)
        findings = [each for each in report.findings if each.rule == rule.rule]
        errors = [each for each in findings if each.severity == "error"]
        text = unstyle("\n\n".join(map(explained, findings)))
        reason = printable(f"{rule.result}: {rule.reason or 'the check did not finish'}")
        if errors:
            SubElement(case, "failure", message=printable(errors[0].message)).text = text
        elif findings:
            SubElement(case, "system-out").text = text
        elif rule.result != "pass":
            tag = "error" if rule.result == "inconclusive" else "skipped"
            SubElement(case, tag, message=reason)
    if report.unchecked:
        case = SubElement(suite, "testcase", classname=classname, name="could-not-check")
        text = printable("\n".join(report.unchecked))
        SubElement(case, "error", message=text.partition("\n")[0]).text = text
    return suite
