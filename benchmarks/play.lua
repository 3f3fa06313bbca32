-- Plays hands for wrk. Arguments: an API key, a file of steps, a file for the finished hands, a batch size,
-- and a player's signing key in hex.
--
-- A step is a line: METHOD <tab> PATH <tab> BODY. The first makes a deal, and in the others ID stands for it.
-- With a batch size over 1, a request carries that step for so many deals, each under a key of its own.
-- A step that ends in /decide is repeated until the game closes.
--
-- Each finished hand gets a line: the seconds since the start, and the deal's id.

local ffi = require("ffi")
local blackjack = require("blackjack")

ffi.cdef([[
  typedef struct { long seconds, nanoseconds; } timespec;
  int clock_gettime(int clock, timespec *time);
]])
local MONOTONIC, time = 1, ffi.new("timespec")

local function now()
  ffi.C.clock_gettime(MONOTONIC, time)
  return tonumber(time.seconds) + tonumber(time.nanoseconds) / 1e9
end

local steps, authorization, finished, batch_size, run_name, started = {}
local keys_made = 0
local queue, first, last = {}, 1, 0 -- The hands that are waiting for their next request.
failed_items = 0

function init(args)
  authorization, finished, batch_size = "Bearer " .. args[1], io.open(args[3], "w"), tonumber(args[4])
  finished:setvbuf("line")
  for line in io.lines(args[2]) do
    local method, path, body = line:match("(.-)\t(.-)\t(.*)")
    steps[#steps + 1] = { method = method, path = path, body = body, decides = path:find("/decide$") }
  end
  blackjack.use_key(args[5])
  run_name, started = args[3], now()
end

local function fresh_key()
  keys_made = keys_made + 1
  return run_name .. "." .. keys_made
end

local function batch_of(step, ids)
  local items = {}
  for i = 1, batch_size do
    local path = step.path:gsub("ID", ids[i] or "")
    items[i] = string.format('{"path":"%s","idempotency_key":"%s","body":%s}', path, fresh_key(), step.body)
  end
  return '{"requests":[' .. table.concat(items, ",") .. "]}"
end

function request()
  local hand = { number = 1, ids = { "" } }
  if first <= last then
    hand, queue[first], first = queue[first], nil, first + 1
  end
  local step = steps[hand.number]
  -- The reply echoes the request id, which is how we know the step that it answers.
  local headers = {
    Authorization = authorization,
    ["Content-Type"] = "application/json",
    ["X-Request-Id"] = hand.number .. "." .. hand.ids[1],
  }
  if batch_size > 1 then
    return wrk.format("POST", "/v1/batch", headers, batch_of(step, hand.ids))
  end
  headers["Idempotency-Key"] = fresh_key()
  return wrk.format(step.method, (step.path:gsub("ID", hand.ids[1])), headers, hand.body or step.body)
end

local function ids_in(reply)
  local ids, at = {}, 1
  while true do
    at = select(2, reply:find("/verify?deal=", at, true))
    if not at then return ids end
    ids[#ids + 1] = reply:sub(at + 1, at + 32)
  end
end

function response(status, headers, reply)
  local answered, id = (headers["x-request-id"] or ""):match("(%d+)%.(%x*)")
  if status >= 300 or not answered then return end
  local hand = { number = math.min(tonumber(answered) + 1, #steps), ids = { id } }
  if id == "" or batch_size > 1 then
    hand.ids = ids_in(reply)
    failed_items = failed_items + batch_size - #hand.ids
    if #hand.ids < batch_size then return end
  end

  local is_over = tonumber(answered) == #steps
  if steps[hand.number].decides then
    hand.body = blackjack.decision(reply)
    is_over = not hand.body
  end
  if is_over then
    local seconds = now() - started
    for _, each in ipairs(hand.ids) do finished:write(seconds, " ", each, "\n") end
  else
    last = last + 1
    queue[last] = hand
  end
end

local the_thread

function setup(thread)
  the_thread = thread
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests": %d, "seconds": %f, "p50": %f, "p99": %f, "errors": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout + the_thread:get("failed_items")))
end
