"""Redis: one module for each kind of stored data, with the Lua that changes it."""
