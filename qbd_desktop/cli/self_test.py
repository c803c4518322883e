"""`qbd self-test`: proves that an installation works, without touching the user's library."""

from qbd_desktop.cli.commands import Commands
from qbd_desktop.cli.common import Options, emit, progress_bar
from qbd_desktop.errors import QbdError
from qbd_desktop.features.self_test.checks import CHECKS, check_models, run_checks
from qbd_desktop.models.registry import Models
from qbd_desktop.runtime.progress import Progress


def register(commands: Commands) -> None:
    commands.add("self-test", _self_test)


def _self_test(options: Options) -> None:
    with progress_bar() as show:
        checks = {
            "models": lambda library: check_models(library, show),
            **CHECKS,
            "window": options.check_window,
        }
        findings = []
        for finding in run_checks(Models(options.models), checks):
            findings.append(finding)
            show(Progress(f"Checked {finding.check}", len(findings), len(checks)))
    for finding in findings:
        verdict = "ok" if finding.passed else "FAILED"
        emit(options, finding._asdict(), f"{verdict:7}{finding.check:14}{finding.detail}")
    if failed := [finding.check for finding in findings if not finding.passed]:
        raise QbdError(f"The self-test failed: {', '.join(failed)}.")
