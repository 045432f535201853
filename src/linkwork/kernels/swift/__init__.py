"""The real-time scheme for one small tree, written without branches on its values.

It takes the same substeps as `realtime`, for the laws and shapes that most robots have. One source
serves a world on floats and a pack of worlds on lanes. A *mask* says which lanes a change is for;
whatever a lane computes while it waits for the others is thrown away, so that its result never
depends on theirs.
"""
