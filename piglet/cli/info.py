"""`piglet info`."""

from piglet.cli import options
from piglet.cli.terminal import frames_and_time, show_facts, show_json, tell
from piglet.session.reader import open_session


def command(path: options.SessionArgument, as_json: options.Json = False) -> None:
    """Describe a session."""
    session = open_session(path)
    for notice in session.notices:
        tell(notice)
    facts = session.describe()
    if as_json:
        show_json(facts)
        return
    beginnings = {
        "a state": facts["from_state"],
        "a battery save": facts["from_save"],
        f"{facts['lead_in_frames']:,} frames of inputs": facts["lead_in_frames"],
    }
    show_facts(
        {
            "Game": f"{facts['title']} ({facts['model']})",
            "ROM": [facts["rom"], f"SHA-256 {facts['sha256']}"],
            "Agent": f"{facts['agent']} ({', '.join(session.header.parts)}), seed {facts['seed']}",
            "From": " and ".join(name for name, used in beginnings.items() if used) or "power-on",
            "Played": f"{frames_and_time(facts['frames'])}, "
            f"{facts['backtracks']:,} backtracks, {facts['crashes']:,} crashes",
            "Best run": frames_and_time(facts["best_run_frames"]),
            "Recorded": f"{facts['created']}, on PyBoy {facts['pyboy']}, "
            f"format version {facts['format_version']}",
        }
    )
