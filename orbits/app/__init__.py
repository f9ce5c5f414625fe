"""The Panda3D window: it reads state and writes controls."""
