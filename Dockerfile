# docker build -t lexigauge .                                  for a CPU
# docker build -t lexigauge:cuda --build-arg TORCH_BUILD=cu130 .    for a GPU; the wheels carry CUDA's libraries
ARG PYTHON_VERSION=3.12

FROM python:${PYTHON_VERSION}-slim AS build
ARG TORCH_BUILD=cpu
ENV PATH=/opt/lexigauge/bin:$PATH
WORKDIR /source
COPY constraints.txt ./
# torch first and alone: it is most of the image, and this layer outlives changes to the source.
# hadolint ignore=DL3013
RUN python -m venv /opt/lexigauge \
    && pip install --no-cache-dir --constraint constraints.txt \
        --index-url "https://download.pytorch.org/whl/${TORCH_BUILD}" torch
COPY pyproject.toml README.md LICENSE NOTICE ./
COPY app app
COPY migrations migrations
COPY models models
# hadolint ignore=DL3013
RUN pip install --no-cache-dir --constraint constraints.txt ".[s3]"

FROM python:${PYTHON_VERSION}-slim
RUN useradd --uid 10001 --create-home lexigauge && install -d -o lexigauge -g lexigauge /data
COPY --from=build /opt/lexigauge /opt/lexigauge
ENV PATH=/opt/lexigauge/bin:$PATH \
    LEXIGAUGE_HOME=/data \
    HF_HOME=/data/huggingface
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz', timeout=5)"]
ENTRYPOINT ["lexigauge"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
