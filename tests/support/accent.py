"""The published figures of the BBN ACCENT evaluation (Raytheon BBN, 2015), by stratum."""

from typing import NamedTuple


class Published(NamedTuple):
    precision: float
    correct: int
    subcode: float

    @property
    def population(self) -> int:
        """The paper gives few populations, so they are worked back from its estimates."""
        return round(self.correct / self.precision)


# Tables 2, 4 and 6: precision, estimated correct events and subcode correctness.
_TABLES = {
    "01": ((0.711, 435510, 0.835), (0.293, 174050, 0.682)),
    "02": ((0.714, 137280, 0.327), (0.428, 112710, 0.257)),
    "03": ((0.748, 190160, 0.776), (0.568, 154410, 0.783)),
    "04": ((0.806, 634070, 0.725), (0.548, 528910, 0.681)),
    "05": ((0.811, 185450, 0.955), (0.520, 146950, 0.942)),
    "06": ((0.659, 11480, 0.789), (0.364, 15340, 0.520)),
    "07": ((0.739, 20550, 0.919), (0.482, 18960, 0.882)),
    "08": ((0.620, 18700, 0.884), (0.205, 18380, 0.702)),
    "09": ((0.702, 21650, 0.719), (0.407, 14740, 0.771)),
    "10": ((0.587, 29140, 0.358), (0.381, 23290, 0.324)),
    "11": ((0.652, 118270, 0.726), (0.478, 115350, 0.730)),
    "12": ((0.746, 34350, 0.810), (0.442, 28060, 0.709)),
    "13": ((0.660, 18010, 0.637), (0.330, 9370, 0.754)),
    "14": ((0.845, 35870, 0.830), (0.442, 12080, 0.702)),
    "15": ((0.709, 7450, 0.910), (0.252, 3160, 0.752)),
    "16": ((0.699, 16920, 0.881), (0.443, 16670, 0.853)),
    "17": ((0.881, 168450, 0.970), (0.457, 82580, 0.984)),
    "18/19": ((0.738, 125500, 0.865), (0.496, 73230, 0.886)),
    "20": ((0.836, 650, 0.984), (0.403, 140, 0.879)),
}

SYSTEMS = {
    name: {stratum: Published(*row[place]) for stratum, row in _TABLES.items()}
    for place, name in enumerate(["ACCENT", "Jabari"])
}
