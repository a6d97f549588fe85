"""Showing why: results and evaluations as one HTML page that needs no other file, or in a notebook."""

from patrec.report.evaluation import evaluation_html
from patrec.report.markup import framed, write_page
from patrec.report.result import failure_html, result_html

__all__ = ["evaluation_html", "failure_html", "framed", "result_html", "write_page"]
