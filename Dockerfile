FROM node:24-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE /app/NOTICE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/data data
COPY --from=build /app/policies policies
COPY --from=build /app/corpus corpus
COPY --from=build /app/schemas schemas
RUN chmod +x dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/sluis \
  && install -d -o node -m 700 /var/lib/sluis
ENV SLUIS_DATA=/var/lib/sluis
USER node
VOLUME /var/lib/sluis
EXPOSE 8787
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8787/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["sluis"]
CMD ["serve", "--host", "0.0.0.0", "--json"]
