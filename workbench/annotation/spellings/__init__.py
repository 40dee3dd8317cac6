"""Making spelling entries, and finding the forms of the pool that may need one."""
