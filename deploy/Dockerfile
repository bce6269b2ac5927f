# From the repository's root: docker build -f deploy/Dockerfile -t placeguard .

# The full image has a compiler, for a platform on which a dependency has no wheel.
FROM python:3.11-bookworm AS build
RUN pip install --no-cache-dir uv && python -m venv --without-pip /opt/placeguard
ENV VIRTUAL_ENV=/opt/placeguard UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
# As a constraint, the lock file pins every version and brings in no test tool.
COPY pyproject.toml requirements.lock ./
RUN uv pip install --requirements pyproject.toml --extra faust --constraints requirements.lock
COPY README.md ./
COPY shared shared
COPY services services
RUN uv pip install --no-deps .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp placeguard \
    && install -d -o placeguard -g placeguard /var/cache/numba /models
COPY --from=build /opt/placeguard /opt/placeguard
COPY deploy/demo.sh /usr/local/bin/placeguard-demo
RUN chmod 755 /usr/local/bin/placeguard-demo
ENV PATH=/opt/placeguard/bin:$PATH NUMBA_CACHE_DIR=/var/cache/numba PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /tmp
# Compiles the kernels now and not at each start. Numba refuses a cache that it cannot write to,
# and adds to it on a processor other than the builder's.
RUN placeguard simulate city --users 200 --checkins 6000 --tips 200 \
    && placeguard classify city/tips.jsonl --context city/context.jsonl > /dev/null \
    && placeguard audit city/checkins.csv --friends city/friends.csv > /dev/null \
    && rm -r city \
    && chmod -R a+rX "$NUMBA_CACHE_DIR"
EXPOSE 8400 9401 9402 9403
ENTRYPOINT ["placeguard"]
