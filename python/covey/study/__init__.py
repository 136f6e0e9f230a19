"""Studies of many estimators on many data sets."""
