"""A report as one HTML page that needs no other file."""

from pathlib import Path

import jinja2

from calibration.cert.outcome import Report
from calibration.cert.results import Baseline


def html_page(report: Report, baseline: Baseline | None, logo_uri: str = "") -> str:
    plots = []
    if any(check.curves for check in report.checks):
        from calibration.cert.report.plots import draw_plots  # matplotlib is slow to import

        plots = draw_plots(report, baseline)
    earlier = {
        (check.name, measure.name): measure.reading
        for check in (baseline.checks if baseline else ())
        for measure in check.measures
    }
    template = Path(__file__).with_name("page.html")
    return render_template(template, report=report, plots=plots, earlier=earlier, logo=logo_uri)


def render_template(path: Path, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(path.parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(path.name).render(values)
