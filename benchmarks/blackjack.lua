-- A blackjack player for wrk: it declines insurance, hits below 17, and signs each decision.
-- It signs with the OpenSSL that wrk is linked to, so that it takes little of the machine from the server.

local ffi = require("ffi")

ffi.cdef([[
  void *EVP_PKEY_new_raw_private_key(int type, void *engine, const char *key, size_t length);
  void *EVP_MD_CTX_new(void);
  void EVP_MD_CTX_free(void *context);
  int EVP_DigestSignInit(void *context, void *key_context, void *digest, void *engine, void *key);
  int EVP_DigestSign(void *context, char *signature, size_t *length, const char *message, size_t size);
  char *SHA256(const char *message, size_t size, char *digest);
]])
local openssl, ED25519 = ffi.C, 1087
local output, length = ffi.new("char[64]"), ffi.new("size_t[1]", 64)
local key

local function sha256(message)
  return ffi.string(openssl.SHA256(message, #message, output), 32)
end

local function sign(message)
  local context = openssl.EVP_MD_CTX_new()
  assert(openssl.EVP_DigestSignInit(context, nil, nil, nil, key) == 1)
  assert(openssl.EVP_DigestSign(context, output, length, message, #message) == 1)
  openssl.EVP_MD_CTX_free(context)
  return (ffi.string(output, 64):gsub(".", function(byte) return string.format("%02x", byte:byte()) end))
end

local function use_key(hex)
  local secret = hex:gsub("..", function(pair) return string.char(tonumber(pair, 16)) end)
  key = openssl.EVP_PKEY_new_raw_private_key(ED25519, nil, secret, #secret)
end

-- The body of the decision that answers this reply, or nil if the game is over.
local function decision(reply)
  if reply:find('"status":"closed"', 1, true) then return nil end
  local choice = "decline"
  if not reply:find('"default":"decline"', 1, true) then
    choice = tonumber(reply:match('"total":(%d+)')) < 17 and "hit" or "stand"
  end
  -- A reply that leaves a decision due has one receipt, and its entry is in the canonical form.
  local prev = sha256("\0" .. reply:match('"entry":(%b{})'))
  return string.format('{"choice":"%s","signature":"%s"}', choice, sign("fairdeal/v2/decision\n" .. prev .. choice))
end

return { use_key = use_key, decision = decision }
