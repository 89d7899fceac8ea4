"""What every problem and the engine share. Imports nothing else of smoothcheck."""
