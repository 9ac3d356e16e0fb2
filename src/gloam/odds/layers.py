"""Finding a chain's rows one game session at a time, and refusing early if there will be too many."""

from collections.abc import Sequence
from math import log

from gloam.odds import limits
from gloam.odds.chain import Chain
from gloam.odds.rows import Row

FEW_NODES = 1_000  # too few to tell a bounded score from an endless one
FIRST_LOOK = limits.QUICK_WORK // 8  # the work after which a hopeless chain may be refused
FEW_ROWS = 4  # of a layer, from which the work on all the missing rows is guessed
HOPELESS = 8  # times the limit on work: early rows cost the most, so that guess can be far too high


class Layers:
    """A layer is the nodes that are first reached after some number of game sessions."""

    def __init__(self, chain: Chain, sessions: int, progress: limits.Progress = limits.unwatched) -> None:
        self._chain, self._sessions, self._progress = chain, sessions, progress
        self._sizes = [(len(chain.rows), chain.effort.spent + 1)]  # nodes and work, at first and after each
        self.left = sessions

    def rows_of(self, layer: Sequence[int]) -> list[Row]:
        chain, effort, found = self._chain, self._chain.effort, []
        for node in layer:
            found.append(chain.row(node))
            if effort.spent > limits.QUICK_WORK:
                self._check_growth(len(found) / len(layer))
                self._progress(self._sessions - self.left, self._sessions)
            elif effort.spent > FIRST_LOOK and len(found) == FEW_ROWS and self.left > 1:
                ahead = (effort.spent - self._sizes[-1][1]) // FEW_ROWS * chain.rows.count(None)
                if ahead > HOPELESS * limits.WORK:
                    raise limits.TooManyStates
        self._sizes.append((len(chain.rows), effort.spent))
        self.left -= 1
        return found

    def _check_growth(self, part: float) -> None:
        """Fits a power law to the growth so far, with this part of the present layer done."""
        sizes, rows, spent = self._sizes, self._chain.rows, self._chain.effort.spent
        depth, earlier, nodes = len(sizes), max(1, len(sizes) // 2), len(rows)
        # A few nodes may be all that there are, so their rows are worth a little more work.
        few = nodes < FEW_NODES and spent * nodes < 2 * limits.QUICK_WORK * (nodes - rows.count(None))
        if depth == 1 or part < 0.02 or few:
            return
        if (nodes - sizes[-1][0]) / part < (sizes[-1][0] - sizes[-2][0]) * 0.8 and part > 0.5:
            return  # the score is running out of room
        most_of = limits.STATES, limits.WORK
        for so_far, before, half, most in zip(
            (nodes, spent), sizes[-1], sizes[earlier], most_of, strict=True
        ):
            whole = before + (so_far - before) / part
            power = log(whole / max(1, half)) / log(depth / earlier)
            if log(whole) + power * log(self._sessions / depth) > log(most):
                raise limits.TooManyStates


def explore(chain: Chain, sessions: int, progress: limits.Progress = limits.unwatched) -> None:
    """Finds every node of a new chain that lies within so many game sessions."""
    layers, done = Layers(chain, sessions, progress), 0
    while layers.left and (layer := range(done, len(chain.rows))):
        layers.rows_of(layer)
        done = layer.stop
