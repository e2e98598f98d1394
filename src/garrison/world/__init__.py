"""What is known about the agents, and the rules that judge it. Pure: no clock, disk or process.

state = reduce(state, observations, now)    # world.reducer
world = describe(state, now)                # world.view
"""
