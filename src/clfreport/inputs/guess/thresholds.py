"""Every number that a guess depends on. tests/inputs/test_guess_thresholds.py tries both sides of each."""

# Two columns go together if the effect, a kappa or twice the AUC less 1, is this large and this many errors from 0.
LEAST_ASSOCIATION = 0.2
CLEAR_Z = 3.3
LEAST_RANK_CORRELATION = 0.9  # for two scores to be one score in two forms

# Labels
LEAST_SHARED = 0.2  # of a prediction's cells are classes; a language model may often give none
MOSTLY = 0.5  # of the cells of each, for one of several columns to be the truth of some predictions
NEARLY_ALWAYS = 0.95  # the label is the class with the highest score; a yes/no column says yes or no
MOST_FRACTIONS = 20  # with more values that are not whole, a column holds measurements
WIDEST_CLASS_RANGE = 1.5  # times their number; whole numbers that are spread wider may be measurements too
MOST_CODES = 10  # with more values beside two classes, a prediction is a score
UNSURE, FEWEST_UNSURE = 0.6, 8  # no truth agrees with a model on this many rows where it is less sure than this
FEWEST_TO_JUDGE = 100  # rows, before values alone can rule a column in or out

# Scores
ROUNDING = 0.05  # by which a confidence may fall short of 1 / classes

# Classes
OFTEN = 0.05  # of the rows: a label that is predicted this often is no slip
FEWEST_PREDICTIONS = 10  # nor is one that is predicted for this many rows, among three classes or more
RARE_CLASS = 5  # cases; if a true class has fewer, others may well have none
LEAST_MOVING = 0.25  # of the parts of joined names come both first and later

# Structure
NEARLY_ALL = 0.9  # of the cases are in every block
FEWEST_CASES = 8  # with fewer, a feature could hold every case once by chance
FEWEST_CHANCE_CLASHES = 10  # of a case with itself in one block, to be expected before their absence shows a design
MOST_BLOCKS = 50  # of a column whose name says nothing
MANY_CLUSTERS = 20  # fewer values of an id give clusters only if their rows are clearly alike
