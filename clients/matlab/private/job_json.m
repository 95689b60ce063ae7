function text = job_json(value, field, upload)
%JOB_JSON VALUE as JSON, with every digit of its numbers, which jsonencode does not keep.
%   UPLOAD(ARRAY) gives an id, for an array that is not small, real and full.

MOST_INLINE_VALUES = 4096;
if isstring(value) && ~isscalar(value)
    value = cellstr(value);
end

if ischar(value) || isstring(value) || (islogical(value) && isscalar(value))
    text = jsonencode(value);
elseif isfield(value, 'id') % its layout could not be converted
    error('vbrecon:input', '%s: found the id of an upload, expected the array itself', field(2:end));
elseif isstruct(value) && isscalar(value)
    member = @(name) ['"' name '":' job_json(value.(name), [field '.' name], upload)];
    text = ['{' joined(member, fieldnames(value)) '}'];
elseif iscell(value)
    text = ['[' joined(@(item) job_json(item, field, upload), value) ']'];
elseif ~isnumeric(value) && ~islogical(value)
    error('vbrecon:input', '%s: found a %s of size %s, expected numbers, text or one struct', ...
          field(2:end), class(value), mat2str(size(value)));
elseif isempty(value)
    text = 'null';
elseif issparse(value) || ~isreal(value) || ~ismatrix(value) || numel(value) > MOST_INLINE_VALUES
    text = ['{"id":"' upload(double(value)) '"}'];
elseif isscalar(value) && ~any(strcmp(field, {'.A', '.A.kernel'}))
    text = sprintf('%.17g', double(value));
else
    row = ['[' repmat('%.17g,', 1, size(value, 2) - 1) '%.17g],'];
    text = sprintf(row, double(value.'));
    text = ['[' text(1:end - 1) ']'];
end
end

function text = joined(write, items)
text = strjoin(cellfun(write, items(:)', 'UniformOutput', false), ',');
end
