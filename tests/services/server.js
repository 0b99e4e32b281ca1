// Serves itself five requests, one of which blocks the loop for 200 ms.
'use strict';
const fs = require('fs');
const http = require('http');

function slowHandler() {
  const end = Date.now() + 200;
  while (Date.now() < end);
}

const server = http.createServer((request, response) => {
  if (request.url === '/2') slowHandler();
  response.end();
});

function ask(number) {
  if (number === 5) process.exit();
  http.get({ socketPath: 'server.sock', path: `/${number}` }, (response) => {
    response.resume().on('end', () => setTimeout(ask, 5, number + 1));
  });
}

server.listen('server.sock', () => {
  if (process.argv[2] !== 'held') return ask(0);
  console.log('ready');
  return fs.readFile('release', () => ask(0));
});
