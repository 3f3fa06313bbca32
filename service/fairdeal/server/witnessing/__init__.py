"""Having independent witnesses cosign the log, by C2SP tlog-witness. Dealing never waits for any of it."""
