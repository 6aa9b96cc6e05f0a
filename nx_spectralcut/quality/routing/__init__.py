"""The routed bound: a graph with long edges and a higher spectrum, but no higher cut.

The bound rests on `proof` and the loads that `paths` adds up. The other modules only look for a
good routing, and a fault in them can weaken the bound but cannot make it false.
"""
