"""The torch side of the encoders. Plugins import it only when they run, so planning stays quick."""
