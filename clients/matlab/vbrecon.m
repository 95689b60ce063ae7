function [x, result] = vbrecon(A, y, varargin)
%VBRECON Recover a sparse x from y = A*x + noise, on a vbrecon server.
%   X = VBRECON(A, Y) takes a full or sparse, real or complex A. Each column
%   of Y is one problem. A may also be an operator, such as
%   struct('operator', 'dct', 'rows', rows).
%
%   [X, RESULT] = VBRECON(A, Y, NAME, VALUE, ...) also gives RESULT.std,
%   RESULT.support_probability, RESULT.noise_std and RESULT.diagnostics.
%   The names are a job's keys: 'model', 'signal', 'hyperparameters',
%   'options', 'x_true', 'outputs', 'keep_s' and 'name'; and these:
%
%     'server'   By default $VBRECON_SERVER, or http://127.0.0.1:8080.
%     'token'    By default $VBRECON_TOKEN.
%     'ca_file'  A private CA's certificate. By default $VBRECON_CA_FILE.
%
%   One struct with those fields does as well.
%
%   Indices start at 1 and count down the columns, as in X(:). Ctrl-C cancels
%   the job. It needs the curl program, 7.71 or later.
%
%   Example: a picture from the pixels where KNOWN is true.
%     A = struct('operator', 'identity', 'rows', find(known));
%     X = vbrecon(A, picture(known), 'signal', struct('kind', 'image', 'shape', size(picture)));

narginchk(2, Inf);
job = named_values(varargin);
[server, job] = connect(job);
% A handle, so that the cleanup sees what is added to it later.
leftovers = containers.Map();
cleanup = onCleanup(@() tidy(server, leftovers));
request(server, 'GET', '/healthz', 'patient', false);

job.A = A;
job.y = y;
check_finite(job, '');
[job, layout] = to_row_major(job);
result = to_column_major(run_job(server, job, leftovers), layout);

for k = 1:numel(result.diagnostics.warnings)
    warning('vbrecon:solver', '%s', result.diagnostics.warnings{k});
end
x = [];
if isfield(result, 'x')
    x = result.x;
end
end

function values = named_values(pairs)
values = struct();
if numel(pairs) == 1 && isstruct(pairs{1}) && isscalar(pairs{1})
    values = pairs{1};
    return
end
for k = 1:2:numel(pairs)
    name = pairs{k};
    if k == numel(pairs) || ~(ischar(name) || isstring(name)) || ~isvarname(char(name))
        error('vbrecon:input', 'argument %d: expected a name and then its value, such as ''model'', ''ard''', k + 2);
    end
    values.(char(name)) = pairs{k + 1};
end
end

function tidy(server, leftovers)
% leftovers maps a path to the method that ends it. The job comes first, as it holds on to its arrays.
paths = fliplr(sort(keys(leftovers)));
try
    for k = 1:numel(paths)
        [~, ~] = request(server, leftovers(paths{k}), paths{k}, 'patient', false);
    end
catch
    % The server is out of reach, and will delete the arrays by itself.
end
delete(fullfile(server.folder, '*'));
rmdir(server.folder);
end
