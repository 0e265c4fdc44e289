-- Run with `nvim --headless -l` in a folder with `pod.yaml`, and with `setup.lua` from docs/editors.md.
dofile("setup.lua")
vim.cmd("edit pod.yaml")
vim.bo.filetype = "yaml"

local function wait_for(what, is_there)
  assert(vim.wait(60000, is_there, 20), "no " .. what)
end

wait_for("finding", function() return #vim.diagnostic.get(0) > 0 end)
local finding = vim.diagnostic.get(0)[1]
io.stdout:write(finding.code, "\n")

vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait_for("fix", function() return #vim.diagnostic.get(0) == 0 end)

vim.api.nvim_buf_set_lines(0, -1, -1, true, { "    imagePu" })
wait_for("syntax error", function() return #vim.diagnostic.get(0) > 0 end)
local position = { line = vim.api.nvim_buf_line_count(0) - 1, character = #"    imagePu" }
local client = vim.lsp.get_clients({ name = "ksplint" })[1]
local params = { textDocument = vim.lsp.util.make_text_document_params(), position = position }
for _, item in ipairs(client:request_sync("textDocument/completion", params, 60000, 0).result) do
  if vim.startswith(item.label, "imagePu") then
    vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
  end
end
vim.cmd("write")
