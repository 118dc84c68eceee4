"""The formatter changes only the blank space within lines, and never joins or splits one."""
