-- Opens arg[1], applies the quick fix of the diagnostic arg[2], saves, and prints what it saw.
local path, code = arg[1], arg[2]

local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 20), 'timed out waiting for ' .. what)
end

local function finding()
  return vim.iter(vim.diagnostic.get(0)):find(function(d) return d.code == code end)
end

vim.cmd.edit(path)
wait_for(code, finding)
local client, found = vim.lsp.get_clients({ bufnr = 0 })[1], finding()
local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
local hover = client:request_sync('textDocument/hover', place, 60000).result

-- An unsaved edit first, so that the fix depends on incremental sync.
vim.api.nvim_buf_set_text(0, found.lnum, 0, found.lnum, 0, { '// café 🙂', '' })
wait_for('the diagnostic to follow the edit', function()
  return finding() and finding().lnum == found.lnum + 1
end)
vim.api.nvim_win_set_cursor(0, { found.lnum + 2, found.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait_for('the fix', function() return not finding() end)
vim.cmd.write()

client:stop()
wait_for('the server to stop', function() return client:is_stopped() end)
io.stdout:write(vim.json.encode({
  encoding = client.offset_encoding,
  marked = table.concat(marked, '\n'),
  hover = hover.contents.value,
}))
