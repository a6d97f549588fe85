"""What all detectors share in fitting: the estimator base, its options, and calibration."""
