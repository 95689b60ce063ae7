function check_finite(value, field)
%CHECK_FINITE Refuse a NaN or an Inf as the server would, but with its place as the caller counts it.

if isstruct(value) && isscalar(value)
    for name = fieldnames(value)'
        check_finite(value.(name{1}), [field '.' name{1}]);
    end
elseif isfloat(value)
    wrong = find(isnan(value) | isinf(value), 1); % ~isfinite would fill a sparse matrix
    if ~isempty(wrong)
        error('vbrecon:refused', '%s%s: found %s, expected a finite number', ...
              field(2:end), subscripts(value, wrong), num2str(full(value(wrong))));
    end
end
end

function text = subscripts(value, index)
if isscalar(value)
    text = '';
elseif isvector(value)
    text = sprintf('(%d)', index);
else
    place = cell(1, ndims(value));
    [place{:}] = ind2sub(size(value), index);
    text = ['(' sprintf('%d, ', place{1:end - 1}) sprintf('%d)', place{end})];
end
end
