"""What `patrec check` finds: useless rules, ambiguity, failed examples and likely misreadings."""

from patrec_syntax.lint.report import Report, check, check_file

__all__ = ["Report", "check", "check_file"]
