"""A sample campaign, really played."""

from itertools import count
from pathlib import Path

from gloam.campaign.desk import Desk
from gloam.campaign.script import read_script, run_script
from gloam.campaign.view.replies import Answer
from gloam.engine.refusal import Refusal
from gloam.rules.house import HouseRules


def free_path(folder: Path, stem: str) -> Path:
    paths = (folder / f"{stem}{'' if number == 1 else f'-{number}'}.gloam" for number in count(1))
    return next(path for path in paths if not path.exists())


def play_demo(path: Path, house: HouseRules) -> list[Answer]:
    """Makes the file and plays the rule set's own script into it. If that fails, no file is left."""
    script = read_script(house.build().demo().splitlines())
    if not script:
        raise Refusal("not-allowed", f"{house.name} has no demo. Start with `gloam new` instead.")
    answers: list[Answer] = []
    desk = Desk.create(path, house)
    try:
        with desk:
            run_script(desk, script, answers.append)
    except Refusal as refusal:
        path.unlink()
        raise refusal.within(f"The demo does not fit {house.name}") from None
    return answers
