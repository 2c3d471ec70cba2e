FROM mambaorg/micromamba:2.3.2 AS micromamba

FROM debian:12-slim AS build
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        build-essential ca-certificates cmake libcsv-dev ninja-build pkg-config
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY . /src
RUN /src/packaging/image/build.sh /opt/hookfleet

FROM debian:12-slim
COPY --from=build /opt/hookfleet /opt/hookfleet
ENV PATH=/opt/hookfleet/bin:$PATH \
    HOOKFLEET_LISTEN=0.0.0.0:8080 \
    HOOKFLEET_OPS_LISTEN=0.0.0.0:9464
# A number, so that Kubernetes can see that it is not root.
USER 65532:65532
EXPOSE 8080 9464
ENTRYPOINT ["hookfleet"]
CMD ["serve"]
