"""What the tests share: private servers, the agent as a process, RESP and load."""
