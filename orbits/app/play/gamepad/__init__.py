"""Playing with a gamepad. `orbits/app/gamepads.py` reads the hardware."""
