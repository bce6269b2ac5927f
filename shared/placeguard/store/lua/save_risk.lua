-- Keep a region's report, and make it the trend's point for this step of time.
local region, report, point, step, points = unpack(ARGV)
local trend = KEYS[1] .. "trend:" .. region

redis.call("SET", KEYS[1] .. "report:" .. region, report)
redis.call("ZREMRANGEBYSCORE", trend, step, step)
redis.call("ZADD", trend, step, point)
redis.call("ZREMRANGEBYRANK", trend, 0, -points - 1)
