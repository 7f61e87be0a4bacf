"""The operators that the published methods share, on adjacency matrices `arcs[child, parent]`."""
