"""Posts that an app wrote to announce a venue. They give their place away, and nobody types them."""

import numpy as np
import pandas as pd

_CHECK_INS = (
    r"^I['’]m at .*(?:http|\()",
    r"\(@ ",
    r"(?:\(at |^@ |[ \n]@ ).*http",
    r"just (?:ousted|became|unlocked) .*(?:mayor|badge)",
    r"^just posted a (?:photo|video)",
    r"checked in (?:at|to) ",
    r"4sq\.com|swarmapp\.com",
)


def is_check_in(texts: pd.Series) -> np.ndarray:
    return texts.str.contains("|".join(_CHECK_INS), case=False).to_numpy(bool)
