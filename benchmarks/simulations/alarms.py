"""Counting how often a finding appears on faultless and on faulty models."""

import numpy as np
from tally import FALSE_ALARMS, leeway, percent, print_table


class Alarms:
    """A table with a row for each finding and setting."""

    def __init__(self, title):
        self.title, self.rows, self.misses = title, [], []

    def add(self, code, setting, false, fired):
        """`false` says that the finding would be untrue in this setting, and `fired` whether each study gave it."""
        rate = np.mean(fired)
        self.rows.append([f"`{code}`", setting, len(fired), *((percent(rate), "") if false else ("", percent(rate)))])
        if false and rate > FALSE_ALARMS + leeway(FALSE_ALARMS, len(fired)):
            self.misses.append(f"{code}, {setting}: appears falsely in {percent(rate)}")

    def report(self):
        print_table(self.title, ["Finding", "Setting", "Studies", "False alarms", "Power"], self.rows)
        return self.misses
