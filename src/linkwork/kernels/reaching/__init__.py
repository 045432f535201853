"""Inverse kinematics, and task targets that steer by the drives."""
