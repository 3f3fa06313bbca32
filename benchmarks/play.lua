-- Plays hands for wrk. Arguments: an API key, a file of steps, and a file for the ids of finished hands.
--
-- A step is a line: METHOD <tab> PATH <tab> BODY. The first makes deals, and in the others ID stands for
-- one. For /v1/batch, BODY is one item, which is repeated for each of BATCH deals.

local BATCH = 100
local steps, ready, finished, key, sent = {}, {}, nil, nil, 0
local first, last = 1, 0

function init(args)
  key, finished = "Bearer " .. args[1], io.open(args[3], "w")
  finished:setvbuf("line")
  for line in io.lines(args[2]) do
    local method, path, body = line:match("(.-)\t(.-)\t(.*)")
    steps[#steps + 1] = { method = method, path = path, body = body }
  end
  run = args[3]
end

function request()
  local number, ids = 1, { "" }
  if first <= last then
    number, ids = ready[first][1], ready[first][2]
    ready[first], first = nil, first + 1
  end
  local step = steps[number]
  local body = step.body
  if step.path == "/v1/batch" then
    local items = {}
    for i = 1, BATCH do items[i] = body:gsub("ID", ids[i] or "") end
    body = '{"requests":[' .. table.concat(items, ",") .. "]}"
  end
  sent = sent + 1
  -- The reply echoes the request id, which is how we know the step that it answers.
  local headers = {
    Authorization = key,
    ["Content-Type"] = "application/json",
    ["Idempotency-Key"] = run .. sent,
    ["X-Request-Id"] = number .. "." .. ids[1],
  }
  return wrk.format(step.method, (step.path:gsub("ID", ids[1])), headers, body)
end

function response(status, headers, body)
  local number, id = (headers["x-request-id"] or ""):match("(%d+)%.(%x*)")
  if status >= 300 or not number then return end
  local ids = { id }
  if id == "" or steps[1].path == "/v1/batch" then
    local at = 1
    for i = 1, BATCH do
      at = select(2, body:find('{"id":"', at, true))
      if not at then break end
      ids[i] = body:sub(at + 1, at + 32)
    end
  end
  if tonumber(number) < #steps then
    last = last + 1
    ready[last] = { number + 1, ids }
  else
    finished:write(table.concat(ids, "\n"), "\n")
  end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests": %d, "seconds": %f, "p50": %f, "p99": %f, "errors": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
