"""What LIDL and the denoiser estimators share: frames, the training loop, spectra and saving."""
