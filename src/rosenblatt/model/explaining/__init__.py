"""Why a linear model gives the scores that it does: for each row, and for each column over all rows."""
