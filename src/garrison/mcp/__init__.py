"""Tickets, handoffs and the fleet as typed tools for agents, over the Model Context Protocol."""
