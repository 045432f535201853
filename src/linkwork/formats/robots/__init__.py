"""Robot files: URDF, xacro and MJCF. Each is parsed into one description, which is then built."""
