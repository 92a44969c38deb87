-- Builds trees and sorts strings: the garbage collector, calls and the string library.
local function grow(depth)
  if depth == 0 then return {} end
  return { grow(depth - 1), grow(depth - 1) }
end
local function count(tree)
  if not tree[1] then return 1 end
  return 1 + count(tree[1]) + count(tree[2])
end
local nodes = 0
for _ = 1, 40 do nodes = nodes + count(grow(13)) end

local words, x = {}, 1
for i = 1, 60000 do
  x = (x * 1103515245 + 12345) % 2147483648
  words[i] = string.format("w%x", x % 50000)
end
table.sort(words)
local _, matches = table.concat(words, " "):gsub("a%d", "%0")
print(nodes, words[30000], matches)
