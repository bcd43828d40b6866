"""Evidently's classification preset."""

import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

task = BinaryClassification(target="y_true", prediction_labels="y_pred", prediction_probas="y_score")
data = Dataset.from_pandas(pd.read_csv(sys.argv[1]), data_definition=DataDefinition(classification=[task]))
Report([ClassificationPreset()]).run(data).save_html(sys.argv[2])
