"""Everything drawn flat over the scene. It reads a session, and changes nothing."""
